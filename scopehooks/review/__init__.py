"""The reviewer's side: judging history, tracing a commit, exchanging manifests."""
