//go:build !unix

package ui

func underJobControl() bool { return false }
