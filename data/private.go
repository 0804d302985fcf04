package data

import (
	"regexp"
	"strings"
)

// IsSupplierID reports whether a column has a supplier's own ids, which can lead back to an address.
func IsSupplierID(name string) bool {
	return strings.HasSuffix(strings.ToLower(name), "idleverancier") || strings.EqualFold(name, "HuisId") || strings.EqualFold(name, "ProjectId")
}

var identifying = regexp.MustCompile(`(?i)^(ean|adres|address|straat|street|huisn|postc|zip|e-?mail|tel(efoon|ephone)?$|phone|(klant|voor|achter)?naam|(first|last|customer)?[ _]?name$|seri[ae]|meter[ _]?(id|n[ru])|klant[ _]?(id|n[ru]))`)

// IsPrivate reports whether a column can say who lives in a home: by an id, an address or free text. It is exported only by name.
func IsPrivate(name string) bool {
	return IsSupplierID(name) || name == Notes || identifying.MatchString(name)
}
