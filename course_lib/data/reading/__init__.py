"""Readers of users' files, as people save them.

`archives` gives a file's bytes, and `textfile` its lines. `plain` reads running text, also from
`records`, `chats` and `markup`. `pairs` reads two `aligned` files, or the rows of a `table`, of
`records` or of a `workbook`, in which it finds the `header` and the two `columns` of sentences.
"""
