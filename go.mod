module cogdiag

go 1.26
