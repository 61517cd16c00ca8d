synopsis: Close the todo that you hold, and list the knowledge that is left to settle.
long: A sprint's story is submitted instead, with the note as its evidence.
args: [NOTE, "[ID]"]
effects: [read, write]
