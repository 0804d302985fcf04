package store

// BeforeEachChange has a hook called before each change to the disk, which fails if the hook does.
func BeforeEachChange(hook func(path string) error) (restore func()) {
	earlier := beforeChange
	beforeChange = hook
	return func() { beforeChange = earlier }
}
