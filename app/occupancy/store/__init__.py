"""Tables and queries. Functions take a connection; the use case that calls them owns the transaction."""
