package web

import (
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	"image/jpeg"
	"net/http"
	"slices"
	"strings"

	"github.com/zdds-go/zdds/xtypes/dynamic"
)

func hasFields(v *dynamic.Value, names ...string) bool {
	return !slices.ContainsFunc(names, func(name string) bool {
		_, err := v.Field(name)
		return err != nil
	})
}

// isImage goes by the members of ROS's Image and CompressedImage, which other systems have copied.
func isImage(v *dynamic.Value) bool {
	return hasFields(v, "height", "width", "encoding", "step", "data") ||
		hasFields(v, "format", "data") && (strings.Contains(v.CDRType().Name, "Image") || pictureType(get(v, "data").Bytes()) != "")
}

// get is for fields that are known to be there.
func get(v *dynamic.Value, name string) dynamic.Field {
	f, _ := v.Field(name)
	return f
}

// pictureType is empty for all but two formats, so that a peer cannot have a browser run a document.
func pictureType(data []byte) string {
	if found := http.DetectContentType(data); found == "image/jpeg" || found == "image/png" {
		return found
	}
	return ""
}

func (s *Server) serveImage(w http.ResponseWriter, r *http.Request, t *topicView) {
	n, ok := s.inspect(w, t)
	if !ok {
		return
	}
	var picture image.Image
	var compressed []byte
	err := errors.New("there is no image")
	if i := n.find(r.FormValue("key")); i != nil && isImage(&i.value) {
		picture, compressed, err = pictureOf(&i.value)
	}
	n.mu.Unlock()
	switch {
	case err != nil:
		http.Error(w, "No picture: "+err.Error(), http.StatusUnprocessableEntity)
	case picture != nil:
		w.Header().Set("Content-Type", "image/jpeg")
		_ = jpeg.Encode(w, picture, &jpeg.Options{Quality: 85}) // the page has gone
	default:
		w.Header().Set("Content-Type", pictureType(compressed))
		_, _ = w.Write(compressed) // likewise
	}
}

// pictureOf returns a raw image's pixels or a compressed one's file. Neither shares memory with v.
func pictureOf(v *dynamic.Value) (picture image.Image, compressed []byte, err error) {
	data := get(v, "data").Bytes()
	if !hasFields(v, "height", "width", "encoding", "step") {
		if pictureType(data) == "" {
			return nil, nil, fmt.Errorf("the format %.40q is neither JPEG nor PNG", get(v, "format").String())
		}
		return nil, slices.Clone(data), nil
	}
	raw := rawImage{width: get(v, "width").Uint(), height: get(v, "height").Uint(), step: get(v, "step").Uint(), data: data, order: binary.LittleEndian}
	if big, err := v.Field("is_bigendian"); err == nil && big.Uint() != 0 {
		raw.order = binary.BigEndian
	}
	picture, err = raw.render(get(v, "encoding").String())
	return picture, nil, err
}
