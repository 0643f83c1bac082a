"""Messages in and receipts out, for any channel. It knows nothing of what a message means."""
