package discovery

import (
	"github.com/zdds-go/zdds/runtime/internal/drops"
	"github.com/zdds-go/zdds/runtime/internal/transport"
	"github.com/zdds-go/zdds/runtime/internal/wire"
)

// dropLocatorLimit counts the lists of addresses that were too long to be considered whole.
const dropLocatorLimit drops.Cause = "locator_limit"

func (s *Service) checkLocators(of wire.GUID, lists ...[]wire.Locator) {
	for _, list := range lists {
		if len(list) > transport.MaxCandidates {
			s.drop(dropLocatorLimit, "a peer announces too many addresses, and the last are ignored; limit its interfaces",
				"guid", of, "addresses", len(list), "limit", transport.MaxCandidates)
		}
	}
}
