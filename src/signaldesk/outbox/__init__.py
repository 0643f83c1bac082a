"""Every send to an outside service: recorded first, then tried until it has a known end. It knows no service."""
