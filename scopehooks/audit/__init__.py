"""History, judged by the same rules as the hooks, and the manifests that it is judged by."""
