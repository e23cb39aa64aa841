# The one definition of the squad's tools: what `tools/list` shows, what arguments are checked against,
# and what `squad-mcp generate` writes. Tools are listed in this order.
#
# Schemas stay flat, because clients drop or truncate tools with $ref, type lists or combinators.
# An input's allowed values are added to its description, because some clients ignore `enum`.
# `format` and `mistakenNames` guide the reading of arguments (catalog/src/input.rs).
schemaVersion: 0.1.0

inputs:
  request:
    type: string
    format: prose
    description: What to work on, in plain words.
  context:
    type: string
    format: document
    mistakenNames: [code, text]
    description: Supporting code, documents or constraints.
  profile:
    type: string
    description: Which team works.
    values: [] # filled with the profiles of the loaded cast
  tier:
    type: string
    description: Which model to prefer.
    values: [fast, default]
  owner:
    type: string
    description: Which member does the work.
  mode:
    type: string
    description: Pause after each wave, revise until conditions are met, or run through.
    values: [interactive, autonomous, autopilot]
  squad:
    type: string
    description: A configured team.
    format: name
  squads:
    type: array
    format: list
    description: The configured teams to run. By default, all.
  init:
    type: boolean
    description: Not supported; an operator configures teams.
  promote:
    type: boolean
    description: Not supported; an operator configures teams.
  project:
    type: string
    description: Recalls its past decisions, such as shop.
  since:
    type: string
    format: document
    mistakenNames: [previous, previousRunId, sinceRunId]
    description: A runId, or `last`, whose open findings to check again.
  query:
    type: string
    description: Words to search for.
  question:
    type: string
    format: prose
    description: What you want to know.
  path:
    type: string
    description: Such as decisions, state or history/lead.
  content:
    type: string
    format: document
    keepsBlank: true
    description: The note's whole new text, of 500,000 bytes at most.
  expectedEtag:
    type: string
    description: Write only if the note still has this etag.
  items:
    type: array
    fields: [path, content, expectedEtag]
    description: Up to 100 notes, each with `path` and `content`, and perhaps `expectedEtag`.
  target:
    type: string
    description: It has no effect, since there is one store.
  op:
    type: string
    description: What to get. The default is the index.
    values: [index, list, read]
  prefix:
    type: string
    description: For `list`, a folder.
  council:
    type: boolean
    description: True convenes the council. False does not dismiss it.
  roles:
    type: array
    mistakenNames: [seats, reviewers]
    format: list
    description: Specialists to add, such as privacy, security or release-engineer. None is removed.
  discovery:
    type: string
    description: How far a host explores the goal with the user first.
    values: [quick, standard, deep, skip]
  enforce:
    type: boolean
    description: Where your own model does the work, have the server hand out each step, keep the order and count the votes.
  handles:
    type: boolean
    description: As enforce, but a subagent fetches each step with squad_step, which keeps this conversation short.
  subject:
    type: string
    format: document
    mistakenNames: [diff, patch, change, changes, document]
    description: A diff or a document to judge, as text.
    keepsBlank: true
  subjectName:
    type: string
    description: The subject's file name.
  base:
    type: string
    mistakenNames: [branch, baseBranch, head, commit, staged]
    description: Judge the git change since this branch or commit, with uncommitted work.
    isLocal: true
  paths:
    type: array
    mistakenNames: [file, files, path]
    description: Judge these files or folders (text, DOCX, PDF).
    isLocal: true
  folder:
    type: string
    mistakenNames: [cwd, directory, repo, repository]
    description: The project's absolute path. Alone, it judges the change since the default branch.
    isLocal: true
  role:
    type: string
    description: A role of the roster, such as security.
  step:
    type: string
    description: In an enforced run, which due step this is.
  output:
    type: string
    format: document
    description: In an enforced run, that step's whole answer.
  runId:
    type: string
    description: From an earlier result.
  cursor:
    type: string
    description: The previous page's nextCursor.
  feedback:
    type: string
    format: document
    description: What the next steps should take into account.
  comment:
    type: string
    description: Why, for the audit.
  contentYaml:
    type: string
    format: document
    description: "YAML with a `slides` list. A slide needs only `title` and `bullets`, and may have `subtitle` and `speaker_notes`. For your own layout give it `elements` (textbox, shape, table, chart, card and more), each with left, top, width and height in inches on a 13.33 by 7.5 slide."
  styleYaml:
    type: string
    format: document
    description: YAML with `dimensions`, `metadata` and `layouts`.

tools:
  - id: squad_research
    title: Squad Research
    description: Have the squad's researcher investigate a question and lay out what is known, the options and what is still open. Advisory.
    scope: Squad.Research
    handler: answer
    routing:
      routingIntent: research, investigate, explore, find out
      role: researcher
      tier: auto
      parallelEligible: true
    required: [request]
    optional: [context, profile, tier, owner, mode, squad, project]

  - id: squad_plan
    title: Squad Plan
    description: Have the squad's lead break a goal into ordered, checkable steps with their risks. Advisory.
    scope: Squad.Plan
    handler: answer
    routing:
      routingIntent: plan, break down, sequence, design plan
      role: lead
      tier: confirm
    required: [request]
    optional: [context, profile, tier, owner, mode, squad, project]

  - id: squad_review
    title: Squad Review
    description: Get a Go or Stop verdict on a change or documents, with each finding's quote checked by code. With only a request and context, the squad's reviewer gives an opinion, and the council a verdict if asked. Advisory.
    scope: Squad.Review
    handler: review
    routing:
      routingIntent: review, validate, check quality
      role: tester
      tier: auto
      parallelEligible: true
      council: [architect, security, cost-manager, product-owner, rai]
    optional: [request, context, subject, subjectName, base, paths, folder, profile, tier, owner, mode, squad, council, roles, project, since]

  - id: squad_architect
    title: Squad Architect
    description: Have the squad's architect weigh a system design, its boundaries and its trade-offs. Advisory.
    scope: Squad.Architect
    handler: answer
    routing:
      routingIntent: architecture, system design, components
      role: architect
      tier: auto
      parallelEligible: true
    required: [request]
    optional: [context, profile, tier, owner, mode, squad, project]

  - id: squad_run
    title: Squad Run
    description: Put a request through the whole squad. It is researched by the right specialists, planned, judged by a council where the stakes call for one, reviewed and turned into a backlog. Name the `roles` that its meaning calls for, and set `council` if it risks money, personal data or anything irreversible. Advisory.
    scope: Squad.Run
    handler: pipeline
    routing:
      routingIntent: "*"
      role: coordinator
      tier: confirm
      catchAll: true
      gates: true
    required: [request]
    optional: [context, profile, tier, owner, mode, squad, council, roles, project, discovery, enforce, handles]

  - id: squad_status
    title: Squad Status
    description: Get a run's progress or result. It waits a while if the run is going. A held run needs an operator's approval first.
    scope: Squad.Run
    handler: status
    effect: reads
    required: [runId]
    optional: [cursor]

  - id: squad_continue
    title: Squad Continue
    description: Let a paused run do its next wave, or hand in a step of an enforced run. It cannot release a held run.
    scope: Squad.Run
    handler: continue
    required: [runId]
    optional: [feedback, step, output]

  - id: squad_cancel
    title: Squad Cancel
    description: End a run that is held, running or paused. Its finished steps stay readable.
    scope: Squad.Run
    handler: cancel
    effect: destroys
    required: [runId]
    optional: [comment]

  - id: squad_runs
    title: Squad Runs
    description: List or search your own runs, with their verdicts and open conditions.
    scope: Squad.Run
    handler: runs
    effect: reads
    optional: [query, project, cursor]

  - id: squad_ask
    title: Squad Ask
    description: Ask a finished run a question.
    scope: Squad.Run
    handler: ask
    required: [runId, question]

  - id: squad_step
    title: Squad Step
    description: Get the whole prompt of a due step of an enforced run or review. For the subagent that does the step.
    scope: Squad.Run
    handler: step
    effect: reads
    required: [runId, step]
    optional: [cursor]

  - id: squad_persona
    title: Squad Persona
    description: Get the persona of a role that a charter names, if you cannot read this server's resources.
    scope: Squad.Run
    handler: persona
    effect: reads
    required: [role]

  - id: squad_render_pptx
    title: Squad Render PPTX
    description: Make an editable PowerPoint deck from YAML, and get a link to it that soon expires. No model is called.
    scope: Squad.Render
    handler: render
    required: [contentYaml]
    optional: [styleYaml]

  - id: squad_business_plan
    title: Squad Business Plan
    description: Have the squad's analyst write a business plan in ten sections, with its assumptions marked. Advisory.
    scope: Squad.Business
    handler: business-plan
    routing: { routingIntent: squad_business_plan, role: analyst, tier: auto }
    required: [request]
    optional: [context, squad, project]

  - id: squad_backlog
    title: Squad Backlog
    description: Have the squad's product owner turn a goal into epics, stories and tasks with parent links, ready for a tracker. It writes to none.
    scope: Squad.Backlog
    handler: backlog
    routing: { routingIntent: squad_backlog, role: product-owner, tier: auto }
    required: [request]
    optional: [context, squad, project]

  - id: squad_federate
    title: Squad Federate
    description: Put a request through several configured teams as one run. Each team's council votes, and the strictest vote wins. Advisory.
    scope: Squad.Federate
    handler: federate
    routing: { routingIntent: squad_federate, role: coordinator, tier: confirm, gates: true }
    required: [request]
    optional: [context, squad, squads, profile, tier, owner, mode, project, discovery, init, promote]

  - id: squad_memory_read
    title: Squad Memory Read
    description: Read one of a project's notes, with its etag. Everyone in your organisation shares them.
    scope: Squad.Memory
    handler: note
    effect: reads
    required: [project, path]
    optional: [target]

  - id: squad_memory_write
    title: Squad Memory Write
    description: Create or replace one of a project's notes.
    scope: Squad.MemoryWrite
    handler: note
    effect: destroys
    required: [project, path, content]
    optional: [expectedEtag, target]

  - id: squad_memory_sync
    title: Squad Memory Sync
    description: Create or replace several of a project's notes, in order. One that fails stops no other.
    scope: Squad.MemoryWrite
    handler: note
    effect: destroys
    required: [project, items]
    optional: [target]

  - id: squad_history
    title: Squad History
    description: Browse what your own runs in a project produced, as a tree of files.
    scope: Squad.Memory
    handler: history
    effect: reads
    required: [project]
    optional: [op, prefix, path]
