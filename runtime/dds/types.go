package dds

import "github.com/zdds-go/zdds/runtime/internal/builtin"

// typeService announces local types and judges remote ones.
type typeService struct{}

func newTypeService(*Participant) *typeService { return &typeService{} }

// describe adds the type information of a new endpoint.
func (s *typeService) describe(_ *builtin.Endpoint, _ topicType, _ bool) error { return nil }
