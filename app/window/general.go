package window

import (
	"strconv"

	"fyne.io/fyne/v2"

	"confer/app/control"
	"confer/app/look"
	"confer/server/service"
)

func newGeneral(w *Window) *page {
	atLogin := look.NewSwitch(func(on bool) { w.finish(w.control.SetAtLogin(on)) })
	port := w.numberField("http.port")
	w.port = port.Entry
	portFault := look.Fault().Aligned(fyne.TextAlignTrailing)
	portSetting := numberSetting("Port", "Of the shared server, which only this computer can reach. Connect its clients again after a change.", port)
	keep := w.settingSwitch("keep_answers")
	analyze := w.numberField("timeouts.analyze_seconds")
	opinion := w.numberField("timeouts.opinion_seconds")
	review := w.numberField("timeouts.review_seconds")

	return &page{
		content: scrolling(
			heading("General", "The app itself, what it keeps, and how long a call may take."),
			look.Section("This app", look.Group(
				look.Setting("Start at login", "Confer waits in the tray.", atLogin),
				look.Column(4, portSetting, portFault),
			)),
			look.Section("History", look.Group(
				look.Setting("Keep answers", "Each search's query, and each analysis's question and answer, stay on this computer for seven days, for Activity.", keep),
				look.Setting("Clear history", "Forgets every call that has ended.", look.NewButton("Clear history…", w.clearHistory)),
			)),
			look.Section("Timeouts", look.Group(
				numberSetting("Analysis", "Seconds for the whole chain, when the caller sets no budget.", analyze),
				numberSetting("Second opinion", "Seconds, when the caller sets no timeout.", opinion),
				numberSetting("Review", "Seconds, when the caller sets no timeout.", review),
			)),
			look.Section("Files", look.Group(
				look.Setting("Settings", "An edit made by hand shows here at once.", look.NewButton("Open the file", w.openSettings)),
				look.Setting("Log", "What providers said when they failed, with secrets masked.", w.openButton("Open the log", service.LogPath)),
			)),
		),
		render: func(state control.State) {
			settings := state.Settings
			atLogin.Set(state.AtLogin)
			port.Set(strconv.Itoa(settings.HTTP.Port))
			portFault.Report(state.PortFault())
			keep.Set(settings.KeepAnswers)
			analyze.Set(strconv.Itoa(settings.Timeouts.AnalyzeSeconds))
			opinion.Set(strconv.Itoa(settings.Timeouts.OpinionSeconds))
			review.Set(strconv.Itoa(settings.Timeouts.ReviewSeconds))
		},
	}
}

func (w *Window) numberField(key string) *look.Field {
	return look.NewField("", func(text string) error { return w.control.SetNumber(key, text) })
}

func numberSetting(name, explanation string, field *look.Field) fyne.CanvasObject {
	return look.Column(4, look.Setting(name, explanation, look.Sized(90, 0, field.Entry)), field.Fault.Aligned(fyne.TextAlignTrailing))
}

func (w *Window) clearHistory() {
	w.confirm("Clear history?",
		"Questions, answers, findings and receipts are deleted, and no earlier call can then be followed up. "+
			"The originals of files that an agent edited stay for their seven days.",
		"Clear", func() { w.inBackground(w.control.ClearHistory, w.finish) })
}

func (w *Window) openSettings() {
	w.inBackground(func() error {
		path, err := w.control.SettingsFile()
		if err != nil {
			return err
		}
		return openFile(path)
	}, w.finish)
}
