"""The Languages page on the server: its studies, views and downloads."""
