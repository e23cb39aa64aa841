// Package manifest describes the files of a release.
package manifest

// Sums returns each file's SHA-256, in the order of paths.
func Sums(paths []string) ([]string, error) {
	sums := make([]string, len(paths))
	for i, path := range paths {
		sum, err := hashFile(path)
		if err != nil {
			return nil, err
		}
		sums[i] = sum
	}
	return sums, nil
}
