module github.com/tweekmonster/luser

go 1.25.0
