package rosnames

import "testing"

func TestWhatATopicCarries(t *testing.T) {
	type carried struct{ topic, requests, replies, action string }
	for topic, want := range map[string]carried{
		"rt/arm/imu":                       {topic: "/arm/imu"},
		"rq/resetRequest":                  {requests: "/reset"},
		"rr/resetReply":                    {replies: "/reset"},
		"rt/dock/_action/status":           {topic: "/dock/_action/status", action: "/dock"},
		"rq/dock/_action/send_goalRequest": {requests: "/dock/_action/send_goal", action: "/dock"},
		"rr/dock/_action/get_resultReply":  {replies: "/dock/_action/get_result", action: "/dock"},
		"rq/queue":                         {},
		"rq/resetReply":                    {},
		"rq/Request":                       {},
		"rt/":                              {},
		"dock/_action/status":              {},
	} {
		var got carried
		got.topic, _ = TopicOf(topic)
		got.requests, _ = ServiceOfRequests(topic)
		got.replies, _ = ServiceOfReplies(topic)
		got.action, _ = ActionOf(topic)
		if got != want {
			t.Errorf("%s carries %+v, want %+v", topic, got, want)
		}
		if want != (carried{}) && Topic(want.topic) != topic && RequestTopic(want.requests) != topic && ReplyTopic(want.replies) != topic {
			t.Errorf("%+v does not lead back to %s", want, topic)
		}
	}
}
