package check

import (
	"github.com/zdds-go/zdds/idl/internal/constant"
	"github.com/zdds-go/zdds/idl/internal/syntax"
	"github.com/zdds-go/zdds/xtypes"
)

// declaredAnnotation is an annotation of the user's.
type declaredAnnotation struct {
	scope *scope
	// params are as declared, and defaults have the values to use where none is given.
	params, defaults []xtypes.Param
}

// annotationDecl declares an annotation. Annotations have names of their own,
// apart from those of types and modules.
func (c *Checker) annotationDecl(decl *syntax.AnnotationDecl) {
	name := xtypes.JoinName(c.scope.name, decl.Name.Text)
	if len(decl.Items) > maxAnnotations {
		c.errorf(decl.Name.Pos, "@%s has more than the limit of %d members", name, maxAnnotations)
		return
	}
	t := &annotationType{name: name, repeatable: true}
	t.declared = &declaredAnnotation{scope: &scope{name: name, parent: c.scope, inAnnotation: true}}
	c.within(t.declared.scope, func() {
		for _, item := range decl.Items {
			switch {
			case item.Const != nil:
				c.constant(item.Const, &site{})
			case item.Typedef != nil:
				c.typedef(item.Typedef, &site{})
			default:
				c.annotationParam(t, item.Param)
			}
		}
	})
	if c.scope.annotations == nil {
		c.scope.annotations = map[string]*annotationType{}
	}
	c.scope.annotations[decl.Name.Text] = t
}

func (c *Checker) annotationParam(t *annotationType, p *syntax.Param) {
	param := xtypes.Param{Type: c.typeOf(p.Type)}
	if p.Name == nil {
		return
	}
	param.Name = p.Name.Text
	t.params = append(t.params, param.Name)
	t.declared.params = append(t.declared.params, param)
	if p.Default != nil {
		param = c.argument(param, c.unit, p.Default)
	}
	t.declared.defaults = append(t.declared.defaults, param)
}

// argument gives param the value of e. A parameter of type any takes the type of its value.
func (c *Checker) argument(param xtypes.Param, unit *syntax.Unit, e *syntax.Expr) xtypes.Param {
	if param.Type == foreign("any") {
		v, ok := c.eval(unit, e, nil)
		if !ok {
			return param
		}
		param.Type = constant.NaturalType(v)
	}
	param.Value = c.value(unit, e, param.Type)
	return param
}

func (c *Checker) userAnnotation(a *applied) xtypes.Annotation {
	out := xtypes.Annotation{Name: a.name}
	// Arguments see the annotation's own constants, and then the place of use.
	c.within(&scope{name: c.scope.name, parent: c.scope, names: a.declared.scope.names}, func() {
		for i, param := range a.declared.defaults {
			if a.args[i] != nil {
				param = c.argument(a.declared.params[i], a.unit, a.args[i])
			} else if param.Value == nil && usable(param.Type) {
				c.report.Warnf(a.pos, "@%s is not given its parameter %s", a.name, param.Name)
			}
			if param.Value != nil {
				out.Params = append(out.Params, param)
			}
		}
	})
	return out
}
