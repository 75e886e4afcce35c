import sys

from jobexplain.cli import main

sys.exit(main())
