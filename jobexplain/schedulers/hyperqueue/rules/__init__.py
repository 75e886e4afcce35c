"""Why a HyperQueue job waits or failed, and what is wrong with its workers and queues."""
