"""The REST routes: parse, call one use case, answer."""
