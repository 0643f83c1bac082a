"""Where items come from: direct subscriptions, and a FreshRSS or Miniflux server."""
