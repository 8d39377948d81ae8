"""From a user's input to baskets."""
