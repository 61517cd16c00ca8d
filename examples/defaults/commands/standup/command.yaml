synopsis: Say who holds what, what is ready, and what waits for review.
effects: [read]
