"""Private. The app: its server, its routes and the components that pages place."""
