"""What every part shares: the protocol, options, results, errors and the budget."""
