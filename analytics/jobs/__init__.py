"""The durable queue, its worker, and the places where segments run."""
