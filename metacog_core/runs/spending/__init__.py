"""What a run costs: prices, tokens, the pilot, the estimate and the budget."""
