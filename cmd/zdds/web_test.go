package main

import (
	"encoding/json"
	"fmt"
	"image/jpeg"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/zdds-go/zdds/cmd/zdds/internal/exit"
	"github.com/zdds-go/zdds/cmd/zdds/internal/perf"
	"github.com/zdds-go/zdds/cmd/zdds/internal/web"
	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/ddstest"
	"github.com/zdds-go/zdds/runtime/qos"
	"github.com/zdds-go/zdds/runtime/ros2"
	"github.com/zdds-go/zdds/runtime/ros2/msgs/sensor_msgs"
)

// A site is the server of zdds web, with no socket. The page itself is tested in interop/web.
type site struct {
	lab
	server *web.Server
}

func (l lab) site() site {
	c, s := &webCommand{Listen: "robot.lan:1"}, &session{name: "zdds web", network: l.network.Host()}
	server := web.NewServer(must(c.join(s)))
	l.Cleanup(func() {
		server.Close()
		l.check(s.finish(nil))
	})
	time.Sleep(time.Second)
	return site{l, server}
}

func (s site) do(r *http.Request) *httptest.ResponseRecorder {
	w := httptest.NewRecorder()
	s.server.ServeHTTP(w, r)
	return w
}

func (s site) get(path string) *httptest.ResponseRecorder {
	return s.do(httptest.NewRequestWithContext(s.Context(), http.MethodGet, "http://localhost:1/api/"+path, nil))
}

// shows polls as the page does for some seconds, and requires each text in the last answer.
func (s site) shows(path string, texts ...string) {
	s.Helper()
	for range 5 {
		s.get(path)
		time.Sleep(time.Second)
	}
	body := s.get(path).Body.String()
	for _, text := range texts {
		if !strings.Contains(body, text) {
			s.Errorf("no %s in %.2000s", text, body)
		}
	}
}

func (s site) id(topic string) string {
	var domain struct{ Topics []struct{ ID, Name string } }
	s.check(json.Unmarshal(s.get("domain").Body.Bytes(), &domain))
	for _, t := range domain.Topics {
		if t.Name == topic {
			return t.ID
		}
	}
	s.Fatalf("no %q in %v", topic, domain)
	return ""
}

func TestWebAnswersOnlyItsOwnPage(t *testing.T) {
	inLab(t, ddstest.Config{}, func(l lab) {
		s := l.site()
		for request, want := range map[string]int{
			"GET localhost:1/":                                    200,
			"GET [::1]:1/api/domain":                              200,
			"GET ROBOT.lan:1/app.js Origin http://ROBOT.lan:1":    200,
			"GET localhost:1/ Sec-Fetch-Site cross-site":          200, // a link to the page
			"GET other.example:1/":                                403,
			"GET localhost.other.example/api/domain":              403,
			"GET localhost:1/api/domain Origin null":              403,
			"GET localhost:1/api/rates Origin http://localhost:2": 403,
			"GET localhost:1/api/image Sec-Fetch-Site same-site":  403,
			"POST localhost:1/api/values":                         405,
			"GET localhost:1/api/values?id=0":                     404,
		} {
			words := strings.Fields(request)
			r := httptest.NewRequestWithContext(l.Context(), words[0], "http://"+words[1], nil)
			if len(words) > 2 {
				r.Header.Set(words[2], words[3])
			}
			if got := s.do(r); got.Code != want || !strings.Contains(got.Header().Get("Content-Security-Policy"), "default-src 'self'") {
				l.Errorf("%s gives %d, %v", request, got.Code, got.Header())
			}
		}
		l.start("web", "--listen", "8080").ends(exit.BadCall, "a host and a port")
	})
}

func TestWebReadsOnlyWhileItIsAsked(t *testing.T) {
	inLab(t, ddstest.Config{}, func(l lab) {
		fast, slow, requests := l.writer("T", qos.Writer{}), l.writer("T", qos.Writer{}), l.writer("rq/addRequest", qos.Writer{})
		go func() {
			for i := uint32(0); fast.Write(l.Context(), &perf.KeyedSeq{Keyval: i % 2, Seq: i % 10}) == nil; i++ {
				if i%100 == 0 {
					_ = slow.Write(l.Context(), &perf.KeyedSeq{Keyval: 10}) // the other's error ends the loop
				}
				select {
				case <-time.After(20 * time.Millisecond):
				case <-l.Context().Done():
				}
			}
		}()
		readers := func(w *dds.Writer[perf.KeyedSeq], want int) {
			l.Helper()
			if got := len(w.Status().Readers); got != want {
				l.Errorf("%s has %d readers, want %d", w.Topic(), got, want)
			}
		}
		s := l.site()
		s.shows("domain", `"participants":3`)
		readers(fast, 0)
		s.shows("rates?ids="+s.id("T")+","+s.id("rq/addRequest"), fmt.Sprintf(`"%v":{"hz":50,"bytes":800}`, fast.GUID()), fmt.Sprintf(`"%v":{"hz":0.5,`, slow.GUID()))
		readers(fast, 1)
		readers(requests, 0)
		s.shows("values?id="+s.id("rq/addRequest"), "requests are not read")
		readers(fast, 0)
		readers(requests, 0)

		values := "values?id=" + s.id("T")
		s.shows(values+"&field=seq", `"total":3`, `"key":"{\"keyval\":10}"`, `{"path":"keyval","text":"0","numeric":true}`, ",8,8]", ",0,0]")
		s.shows(values+"&match=10&field=baggage", `"matching":1`, `"text":"10"`, "not a number")
		s.shows("topic?id="+s.id("T"), "struct KeyedSeq", `"qos":"Reliable`)
		time.Sleep(5 * time.Second)
		readers(fast, 0)
	})
}

func TestWebFollowsProblemsAsTheyComeAndGo(t *testing.T) {
	inLab(t, ddstest.Config{}, func(l lab) {
		s, w := l.site(), l.writer("T", qos.Writer{})
		durable, full := l.reader("T", qos.Reader{Durability: qos.TransientLocal}), l.reader("T", qos.Reader{Limits: qos.Limits{Samples: 1}})
		time.Sleep(time.Second)
		l.write(w, 1, 1)
		l.write(w, 1, 2)
		time.Sleep(time.Minute)
		s.shows("domain", `"stalled":true`, "make its program take its samples", "set the writer's Durability to TransientLocal")
		l.check(durable.Close())
		l.check(full.Close())
		s.shows("domain", `"findings":[]`)
	})
}

func TestWebSaysWhyATopicHasNoValues(t *testing.T) {
	inLab(t, ddstest.Config{}, func(l lab) {
		l.writer("T", qos.Writer{OmitTypeInformation: true})
		s := l.site()
		s.shows("values?id="+s.id("T"), "announce only that name", "zdds web --idl FILE.idl")
		l.reader("T", qos.Reader{})
		s.shows("topic?id="+s.id("T"), "struct KeyedSeq")
	})
}

func TestWebPictures(t *testing.T) {
	inLab(t, ddstest.Config{}, func(l lab) {
		p := l.join(dds.Config{})
		raw, packed := must(ros2.NewWriter[sensor_msgs.Image](p, "/raw", ros2.Latched())), must(ros2.NewWriter[sensor_msgs.CompressedImage](p, "/packed", ros2.Latched()))
		s := l.site()
		picture := func(topic string) *httptest.ResponseRecorder {
			s.shows("values?id="+s.id(topic), `"image":true`)
			return s.get("image?key=" + dds.Instance{}.String() + "&id=" + s.id(topic))
		}
		// Each row is dark on the left and light on the right.
		for encoding, pixels := range map[string][2]string{
			"mono8": {"\x00", "\xff"}, "bgra8": {"\x00\x00\x00\xff", "\xff\xff\xff\x00"}, "yuyv": {"\x00\x80", "\xff\x80"},
			"16UC1": {"\xff\x00", "\x00\x01"}, "32FC1": {"\x00\x00\x80\x3f", "\x00\x00\x00\x40"},
		} {
			row := strings.Repeat(pixels[0], 1000) + strings.Repeat(pixels[1], 1000) + "pad"
			l.check(raw.Write(l.Context(), &sensor_msgs.Image{Width: 2000, Height: 2, Step: uint32(len(row)), Encoding: encoding, Data: []byte(row + row)}))
			got := must(jpeg.Decode(picture("/raw").Body))
			dark, _, _, _ := got.At(9, 0).RGBA()
			light, _, _, _ := got.At(660, 0).RGBA()
			if got.Bounds().Dx() != 667 || dark > 0x1000 || light < 0xf000 {
				l.Errorf("%s gives %v, from %#x to %#x", encoding, got.Bounds(), dark, light)
			}
		}
		l.check(raw.Write(l.Context(), &sensor_msgs.Image{Width: 1 << 30, Height: 1 << 30, Step: 1 << 30, Encoding: "mono8", Data: []byte{1}}))
		l.check(packed.Write(l.Context(), &sensor_msgs.CompressedImage{Format: "png", Data: []byte("<html><script></script>")}))
		for topic, text := range map[string]string{"/raw": "1 bytes do not hold", "/packed": "neither JPEG nor PNG"} {
			if got := picture(topic); got.Code != http.StatusUnprocessableEntity || !strings.Contains(got.Body.String(), text) {
				l.Errorf("%s gives %d, %.80s", topic, got.Code, got.Body)
			}
		}
	})
}
