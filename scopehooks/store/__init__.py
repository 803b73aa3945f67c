"""What is kept between commands: claims in SQLite, manifests in notes, plans in the repository."""
