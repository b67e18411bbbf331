module sourcegraph.com/sourcegraph/appdash

go 1.25.0
