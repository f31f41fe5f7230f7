//go:build cgo && !ci

package main

import "confer/app/desktop"

func copyText(text string) error { return desktop.Copy(text) }
