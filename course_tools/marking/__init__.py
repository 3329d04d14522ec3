"""`course grade`: read submissions, try each answer in a process of its own, write the sheet."""
