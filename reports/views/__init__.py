"""The pages other than a report's own, which are in `reports.page`."""
