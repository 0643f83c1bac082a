"""What every layer needs: settings, errors, files, the database and durable jobs."""
