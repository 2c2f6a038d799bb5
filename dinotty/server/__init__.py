"""The daemon, and its thin adapters over the catalog: HTTP, WebSockets and the control socket."""
