package mcpserver

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strings"
)

// A schema is the little of JSON Schema that flat inputs need. The SDK's general
// one adds a quarter to start-up, and writes optional numbers in a form that
// Gemini's models refuse.
type schema struct {
	Type                 string            `json:"type"`
	Description          string            `json:"description,omitempty"`
	Items                *schema           `json:"items,omitempty"`
	Properties           map[string]schema `json:"properties,omitempty"`
	Required             []string          `json:"required,omitempty"`
	AdditionalProperties *bool             `json:"additionalProperties,omitempty"`
}

// schemaOf describes a type. A field is required unless it is omitempty.
func schemaOf(t reflect.Type) schema {
	switch t.Kind() {
	case reflect.Pointer:
		return schemaOf(t.Elem())
	case reflect.String:
		return schema{Type: "string"}
	case reflect.Float64: // a service.Number
		return schema{Type: "integer"}
	case reflect.Bool:
		return schema{Type: "boolean"}
	case reflect.Slice:
		return schema{Type: "array", Items: new(schemaOf(t.Elem()))}
	}
	object := schema{Type: "object", Properties: map[string]schema{}, AdditionalProperties: new(false)}
	for field := range t.Fields() {
		name, _, optional := strings.Cut(field.Tag.Get("json"), ",")
		input := schemaOf(field.Type)
		input.Description = field.Tag.Get("about")
		object.Properties[name] = input
		if !optional {
			object.Required = append(object.Required, name)
		}
	}
	return object
}

// decodeInputs takes null for "not given", as many models mean it. The service
// says so when a required input is missing.
func decodeInputs[In any](arguments json.RawMessage) (in In, err error) {
	if len(arguments) == 0 {
		return in, nil
	}
	decoder := json.NewDecoder(bytes.NewReader(arguments))
	decoder.DisallowUnknownFields()
	err = decoder.Decode(&in)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return in, fmt.Errorf("%s must be of the type %s, and is %.40s", cmp.Or(wrong.Field, "the input"), schemaOf(wrong.Type).Type, wrong.Value)
	}
	if err != nil {
		return in, fmt.Errorf("the input has an %.100s", strings.TrimPrefix(err.Error(), "json: "))
	}
	return in, nil
}
