"""Lists the parts of the output folder."""

from jobexplain.schedulers.complaints import complaints
from jobexplain.schedulers.output.last_words import last_words
from jobexplain.schedulers.output.messages import read_output

READERS = (read_output,)
RULES = (last_words, complaints)
