package manager

import (
	"slices"

	"github.com/zdds-go/zdds/runtime/internal/wire"
	"github.com/zdds-go/zdds/runtime/security/internal/access"
	"github.com/zdds-go/zdds/runtime/security/internal/token"
)

// The parameters that DDS-Security adds to discovery.
const (
	pidIdentityToken    wire.ParameterID = 0x1001
	pidPermissionsToken wire.ParameterID = 0x1002
	pidDataTags         wire.ParameterID = 0x1003
	pidEndpointInfo     wire.ParameterID = 0x1004
	pidParticipantInfo  wire.ParameterID = 0x1005
)

// participantParameters leaves the tokens' optional properties out: vendors spell them
// differently, and Fast DDS refuses any spelling but its own.
func participantParameters(rule *access.DomainRule, order wire.ByteOrder) []wire.Parameter {
	empty := func(id wire.ParameterID, class string) wire.Parameter {
		value, _ := token.Bare(&token.DataHolder{ClassId: class}, order) // the classes are constants
		return wire.Parameter{ID: id, Value: value}
	}
	return []wire.Parameter{
		empty(pidIdentityToken, token.IdentityClass),
		empty(pidPermissionsToken, token.PermissionsClass),
		infoParameter(pidParticipantInfo, rule.Info(), order),
	}
}

func infoParameter(id wire.ParameterID, info access.Info, order wire.ByteOrder) wire.Parameter {
	return wire.Parameter{ID: id, Value: order.AppendUint32(order.AppendUint32(nil, info[0]), info[1])}
}

func valueOf(list []wire.Parameter, id wire.ParameterID) []byte {
	if i := slices.IndexFunc(list, func(p wire.Parameter) bool { return p.ID == id }); i >= 0 {
		return list[i].Value
	}
	return nil
}

// infoOf returns masks that are not valid if the parameter is absent.
func infoOf(list []wire.Parameter, id wire.ParameterID, order wire.ByteOrder) access.Info {
	if value := valueOf(list, id); len(value) >= 8 {
		return access.Info{order.Uint32(value), order.Uint32(value[4:])}
	}
	return access.Info{}
}

func tagsOf(list []wire.Parameter, order wire.ByteOrder) (tags []access.Tag, err error) {
	var announced token.DataTags
	if value := valueOf(list, pidDataTags); value != nil {
		err = token.ParseBare(value, order, &announced)
	}
	for _, t := range announced.Tags {
		tags = append(tags, access.Tag(t))
	}
	return tags, err
}
