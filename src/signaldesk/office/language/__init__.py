"""Reading what people type, without a model. Pure functions."""
