"""Changing the world: a record at a time, or from spreadsheets. Projects and Team both lead here."""
