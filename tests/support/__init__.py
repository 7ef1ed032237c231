"""What the black-box tests and the acceptance tools share."""
