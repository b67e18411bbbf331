// Package luser stands in for a module that the language host uses only to find the home folder.
package luser

import "os/user"

var Current = user.Current
