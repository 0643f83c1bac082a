"""The world as CSV files and workbooks, the way people save those."""
