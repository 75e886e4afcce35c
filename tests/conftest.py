from hypothesis import settings

from tests.lab.browser import browser
from tests.lab.gridengine import gridengine_lab
from tests.lab.slurm import slurm_lab

__all__ = ["browser", "gridengine_lab", "slurm_lab"]

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")
