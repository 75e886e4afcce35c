"""Why no report could be made. Each message is fit to show to the user as it is."""


class ExplainError(Exception):
    """An expected failure, as opposed to a defect."""


class BadInput(ExplainError):
    """The input or the configuration is wrong."""


class NothingRecognised(BadInput):
    """No reader found anything in the input."""


class TooLarge(BadInput):
    """The input is past a stated limit."""


class Unreachable(ExplainError):
    """The cluster or its scheduler did not answer."""


class NoSuchJob(ExplainError):
    """One wording for a missing job and for someone else's, so that the refusal reveals nothing."""

    def __init__(self, job: str, cluster: str) -> None:
        super().__init__(
            f"No job {job} that you may see was found on {cluster}. Check the ID. The scheduler may also have "
            "forgotten the job, or may hide it from the account that asked; then paste its output instead."
        )
