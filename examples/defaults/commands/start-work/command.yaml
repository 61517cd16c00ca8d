synopsis: Claim a todo, and print it with your mail and what is known about it.
long: Without an id it claims the best ready todo.
args: ["[ID]"]
effects: [read, write]
