"""The digest that makes and publishes itself."""
