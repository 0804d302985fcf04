package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/component"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/transform/watch"
)

type watchFlags struct {
	dataset        datasetFlags
	imports        importFlags
	inbox          string
	broker         watch.Broker
	every          time.Duration
	status, asJSON bool
}

func watchCommand() *cobra.Command {
	f := watchFlags{dataset: datasetFlags{access: runsPipeline}}
	command := &cobra.Command{
		Use:   "watch [DIR]",
		Short: "Import and run as files or telegrams come in",
		Long: `Watch imports each file in an inbox once it is whole, and the P1 telegrams that
an MQTT broker has, with a topic per home. Then it runs what changed and checks
the assertions, as 'etd import' and 'etd run' do, until it is stopped.

It never changes, moves or deletes a file in the inbox. One that cannot be imported
is set aside with its reason, and is tried again when it or pipeline.yaml changes.
The key notify in pipeline.yaml names a webhook or a command for what needs a look.

The broker's password is read from $` + watch.PasswordVariable + `.`,
		Example: `  etd watch ~/etd --inbox ~/deliveries
  etd watch --mqtt mqtt://localhost
  etd watch --mqtt mqtts://etd@broker.example.org --topics 'homes/+/p1'
  etd watch --status`,
		Args: cobra.MaximumNArgs(1),
		RunE: f.run,
	}
	flags := command.Flags()
	flags.StringVar(&f.inbox, "inbox", "", "import the files that come into this `FOLDER`")
	flags.StringVar(&f.broker.URL, "mqtt", "", "import the telegrams of the broker at this `URL`: mqtt:// or mqtts://")
	flags.StringVar(&f.broker.Topics, "topics", "", "the `FILTER` of the homes' topics (default "+watch.DefaultTopics+")")
	flags.Var(parsed(&f.every, data.ParseDuration), "every", "import telegrams once in this `TIME` (default 1min)")
	flags.StringVar(&f.broker.CA, "mqtt-ca", "", "trust the authorities in this PEM `FILE`")
	flags.StringVar(&f.broker.Certificate, "mqtt-cert", "", "show the broker the certificate in this PEM `FILE`")
	flags.StringVar(&f.broker.Key, "mqtt-key", "", "the PEM `FILE` with that certificate's key")
	flags.BoolVar(&f.status, "status", false, "say whether a watch runs and what it has set aside, and watch nothing")
	addJSON(command, &f.asJSON)
	f.imports.registerAnswers(command)
	given := &f.dataset.given
	addMapped(command, &given.Folders.Mapped)
	addAggregate(command, &given.Folders.Aggregate)
	addEnv(command, &given.Environment)
	f.dataset.workspaceFlags.register(command)
	addClock(command, &given.Clock)
	return command
}

func (f *watchFlags) run(command *cobra.Command, args []string) error {
	if err := f.check(); err != nil {
		return err
	}
	if f.status {
		return f.printStatus(command.OutOrStdout(), args)
	}
	options := watch.Options{Inbox: f.inbox, Answers: f.imports.answers, Every: f.every}
	if f.broker.URL != "" {
		f.broker.Password = component.Secret(os.Getenv(watch.PasswordVariable))
		_ = os.Unsetenv(watch.PasswordVariable) // or the notify command would inherit it
		if err := f.broker.Validate(); err != nil {
			return fmt.Errorf("--mqtt: %w", err)
		}
		options.Broker = &f.broker
	}
	var err error
	if options.Workspace, err = f.dataset.resolve(args); err != nil {
		return err
	}
	options.Log = logTo(command.OutOrStdout())
	return failed(watch.Run(command.Context(), options))
}

func (f *watchFlags) check() error {
	hasSource := f.inbox != "" || f.broker.URL != ""
	switch {
	case f.status && hasSource:
		return errors.New("--status watches nothing, so leave out --inbox and --mqtt")
	case !f.status && !hasSource:
		return errors.New("a watch needs --inbox FOLDER, --mqtt URL or both")
	case f.asJSON && !f.status:
		return errors.New("--json has no effect without --status")
	case f.broker.URL == "" && (f.broker != watch.Broker{} || f.every != 0):
		return errors.New("--topics, --every and the certificates have no effect without --mqtt")
	case f.inbox == "" && f.imports.answers.Home+f.imports.answers.Project+f.imports.answers.Supplier != "":
		return errors.New("--home, --supplier and --supplier-project are for the files of --inbox; a topic is its home's id")
	}
	return nil
}

func (f *watchFlags) printStatus(out io.Writer, args []string) error {
	folders, err := f.statusFolders(args)
	if err != nil {
		return err
	}
	status, err := watch.ReadStatus(folders)
	if err != nil {
		return failed(err)
	}
	if f.asJSON {
		return printJSON(out, status)
	}
	printLines(out, "", status.Headline())
	for _, concern := range status.Concerns() {
		lines := strings.Split(concern, "\n")
		printLines(out, "", lines[0])
		printLines(out, "  ", lines[1:]...)
	}
	return nil
}

func (f *watchFlags) statusFolders(args []string) (store.Folders, error) {
	f.dataset.access = readsOnly
	options, err := f.dataset.options(args, "")
	return options.Folders, err
}

// logTo prints the lines of a command that goes on until it is stopped, each with its time.
func logTo(out io.Writer) func(string) {
	return func(line string) { printLine(out, "%s %s", time.Now().Format(time.DateTime), line) }
}
