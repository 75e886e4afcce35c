"""What every request passes through: limits, headers and refusals."""
