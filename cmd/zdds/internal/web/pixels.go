package web

import (
	"encoding/binary"
	"fmt"
	"image"
	"image/color"
	"math"
)

// maxImageSide bounds the picture that is sent. A larger one is thinned.
const maxImageSide = 960

type rawImage struct {
	width, height, step uint64
	data                []byte
	order               binary.ByteOrder
}

// A pixelFormat has a color or a level for the pixel at x of a row. Levels are stretched from black to white.
type pixelFormat struct {
	size  uint64
	color func(row []byte, x uint64) color.RGBA
	level func(pixel []byte, order binary.ByteOrder) float64
}

func channels(size, r, g, b uint64) pixelFormat {
	return pixelFormat{size: size, color: func(row []byte, x uint64) color.RGBA {
		return color.RGBA{row[x*size+r], row[x*size+g], row[x*size+b], 0xff}
	}}
}

// packedYUV has two pixels in four bytes, with the first one's luma, and their chroma, at these offsets.
func packedYUV(y, u, v uint64) pixelFormat {
	return pixelFormat{size: 2, color: func(row []byte, x uint64) color.RGBA {
		pair := min(x&^1*2, uint64(len(row))-4)
		r, g, b := color.YCbCrToRGB(row[x*2+y], row[pair+u], row[pair+v])
		return color.RGBA{r, g, b, 0xff}
	}}
}

var (
	grey    = channels(1, 0, 0, 0)
	level16 = pixelFormat{size: 2, level: func(p []byte, o binary.ByteOrder) float64 { return float64(o.Uint16(p)) }}
	level32 = pixelFormat{size: 4, level: func(p []byte, o binary.ByteOrder) float64 { return float64(math.Float32frombits(o.Uint32(p))) }}

	// pixelFormats are by the names of sensor_msgs. Bayer patterns are shown grey.
	pixelFormats = map[string]pixelFormat{
		"rgb8": channels(3, 0, 1, 2), "rgba8": channels(4, 0, 1, 2), "bgr8": channels(3, 2, 1, 0), "bgra8": channels(4, 2, 1, 0),
		"8UC3": channels(3, 2, 1, 0), "8UC4": channels(4, 2, 1, 0), "mono8": grey, "8UC1": grey,
		"bayer_rggb8": grey, "bayer_bggr8": grey, "bayer_gbrg8": grey, "bayer_grbg8": grey,
		"yuv422": packedYUV(1, 0, 2), "uyvy": packedYUV(1, 0, 2), "yuv422_yuy2": packedYUV(0, 1, 3), "yuyv": packedYUV(0, 1, 3),
		"mono16": level16, "16UC1": level16, "32FC1": level32,
	}
)

func (m *rawImage) render(encoding string) (image.Image, error) {
	format, known := pixelFormats[encoding]
	size := uint64(len(m.data))
	switch {
	case !known:
		return nil, fmt.Errorf("the encoding %.40q is not one that can be shown", encoding)
	case m.width < 2 || m.height == 0 || m.width > m.step/format.size || m.step > size/m.height:
		return nil, fmt.Errorf("%d bytes do not hold %d by %d pixels of %s, in rows of %d", size, m.width, m.height, encoding, m.step)
	}
	stride := (max(m.width, m.height) + maxImageSide - 1) / maxImageSide
	picture := image.NewRGBA(image.Rect(0, 0, int((m.width+stride-1)/stride), int((m.height+stride-1)/stride)))
	each := func(visit func(row []byte, x uint64, atX, atY int)) {
		for y := uint64(0); y < m.height; y += stride {
			row := m.data[y*m.step:][:m.step]
			for x := uint64(0); x < m.width; x += stride {
				visit(row, x, int(x/stride), int(y/stride))
			}
		}
	}
	if format.level != nil {
		format.color = m.stretch(format, each)
	}
	each(func(row []byte, x uint64, atX, atY int) { picture.SetRGBA(atX, atY, format.color(row, x)) })
	return picture, nil
}

// stretch makes the lowest level black and the highest white. One that is not finite is black too.
func (m *rawImage) stretch(format pixelFormat, each func(func([]byte, uint64, int, int))) func([]byte, uint64) color.RGBA {
	finite := func(row []byte, x uint64) (float64, bool) {
		level := format.level(row[x*format.size:], m.order)
		return level, !math.IsNaN(level) && !math.IsInf(level, 0)
	}
	low, high := math.Inf(1), math.Inf(-1)
	each(func(row []byte, x uint64, _, _ int) {
		if level, ok := finite(row, x); ok {
			low, high = min(low, level), max(high, level)
		}
	})
	return func(row []byte, x uint64) color.RGBA {
		var shade uint8
		if level, ok := finite(row, x); ok && high > low {
			shade = uint8(255 * (level - low) / (high - low))
		}
		return color.RGBA{shade, shade, shade, 0xff}
	}
}
