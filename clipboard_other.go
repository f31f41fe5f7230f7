//go:build ci || (cgo && windows)

package main

import "github.com/atotto/clipboard"

func copyText(text string) error { return clipboard.WriteAll(text) }
