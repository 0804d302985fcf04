// Package tlsfiles reads the PEM files with which etd connects to a server.
package tlsfiles

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"os"
)

// Config trusts the authorities in a file, or else the system's. It shows a certificate if there is one.
func Config(authoritiesFile, certificateFile, keyFile string) (*tls.Config, error) {
	config := &tls.Config{}
	if authoritiesFile != "" {
		authorities, err := os.ReadFile(authoritiesFile)
		if err != nil {
			return nil, err
		}
		config.RootCAs = x509.NewCertPool()
		if !config.RootCAs.AppendCertsFromPEM(authorities) {
			return nil, fmt.Errorf("%s has no certificate in PEM format", authoritiesFile)
		}
	}
	if certificateFile != "" {
		own, err := tls.LoadX509KeyPair(certificateFile, keyFile)
		if err != nil {
			return nil, fmt.Errorf("%s and %s: %w", certificateFile, keyFile, err)
		}
		config.Certificates = []tls.Certificate{own}
	}
	return config, nil
}
