// What every page does alike: its options, links, sharing, downloads, progress, retries and errors.
// A page's own module is a `View`, which binds its special controls and draws the replies.

import { Connection } from "./connection.js";
import { bindControls } from "./controls.js";
import { button, element, isWidget, ref } from "./dom.js";
import { Notices } from "./notices.js";
import { isValid, makeLink, mapFields, optionsFromLink, takeQuery } from "./options.js";
import { PanelView } from "./panel.js";
import { Picker } from "./picker.js";
import { listOwn, restoreOwn } from "./picker/own-tokenizers.js";
import { setUpPresenter } from "./presenter.js";
import { keepingReplaced, NOTHING_REPLACED, restoreOffer } from "./replaced.js";
import { RunNotices } from "./runs.js";
import { overLimit, request, TAB } from "./server.js";
import { setUpDownloads, setUpSharing } from "./sharing.js";
import { Status } from "./status.js";
import { openStore } from "./store.js";
import { TextInput } from "./text-input.js";
import { exceedsBytes } from "./text-size.js";

/** @import {Config, Failure, Offer, Options, Orders, SlowWork} from "./protocol" */
/** @import {Store} from "./store.js" */
/** @import {View} from "./view" */

/**
 * The `mount` that loader.js calls.
 * @param {new (page: Controller) => View} PageView
 * @param {Options} [ownState] What the page stores beside its options, and never sends.
 * @returns {(root: HTMLElement, config: Config, signal: AbortSignal) => Promise<void>}
 */
export const mounting =
  (PageView, ownState = {}) =>
  async (root, config, signal) => {
    const notices = new Notices(ref(root, "inputNotices"));
    const unsaved = "The browser will not store this text, so a reload loses it.";
    const store = await openStore(config.opening, signal, () =>
      notices.show("storage", "warning", unsaved),
    );
    await listOwn(store);
    if (signal.aborted) return;
    const page = new Controller(root, config, store, notices, signal, ownState);
    // It comes first, since it takes its own parameter from the address.
    if (!isWidget()) setUpPresenter(page);
    page.start(new PageView(page));
  };

export class Controller {
  status;
  /** Null on a page whose HTML has no `parts.panel`. */
  panel;
  /** What the user has said about slow work. It lasts until the next change. @type {Orders} */
  orders = {};
  /** @type {View} */
  #view = { draw() {} };
  #defaults;
  #connection;
  #runs;
  /** @type {((options: Options) => void)[]} */
  #displays = [];
  /** @type {Picker[]} */
  #pickers = [];
  /** @type {Map<string, TextInput>} */
  #editors = new Map();
  #hasTokenizerFailed = false;

  /**
   * @param {HTMLElement} root
   * @param {Config & Record<string, any>} config It has the page's `data` too.
   * @param {Store} store
   * @param {Notices} notices
   * @param {AbortSignal} signal
   * @param {Options} ownState
   */
  constructor(root, config, store, notices, signal, ownState) {
    this.root = root;
    this.config = config;
    this.store = store;
    this.notices = notices;
    this.signal = signal;
    const declared = mapFields(config.options, (field) => field.default);
    /** @type {Options} */
    this.#defaults = { ...declared, ...ownState, replaced: NOTHING_REPLACED };
    this.status = new Status(root, () => this.#view.dim?.());
    const onPick = (/** @type {string} */ key) => this.#view.pick?.(key);
    this.panel = root.querySelector("[data-ref=chart]") && new PanelView(this, onPick);
    this.#runs = new RunNotices(notices, (cancel) => this.ask({ ...this.orders, cancel }));
    const listener = {
      question: () => this.#question(),
      onMessage: (/** @type {any} */ message) => this.#receive(message),
    };
    this.#connection = new Connection(config.base, listener, signal);
  }

  /** @param {View} view */
  start(view) {
    this.#view = view;
    const entered = Object.keys(mapFields(this.config.options, (f) => f.isEntered || undefined));
    entered.push(...(view.entered ?? []));
    this.#displays.push(
      bindControls(this.root, this.config.options, (changes, isTyped) =>
        this.change(changes, {}, !isTyped),
      ),
      restoreOffer(this.notices, entered, (changes) => this.change(changes)),
    );
    if (this.root.querySelector("[data-ref=downloadMenu]")) {
      setUpDownloads(this, (format) => this.#fileFor(format));
      setUpSharing(this);
    }
    this.change(this.#takeLink(entered));
  }

  // Options

  /** The declared options and the page's own state. @returns {Options} */
  get options() {
    const { state } = this.store;
    const own = state.pages[this.config.name] ?? {};
    const declared = mapFields(this.config.options, (field, name) => {
      const value = field.storedAs ? state[field.storedAs] : own[name];
      return isValid(field, value) ? value : field.default;
    });
    return { ...this.#defaults, ...own, ...declared };
  }

  /** Store options, and neither show them nor ask again. @param {Options} changes */
  keep(changes) {
    const { name: page, options: fields } = this.config;
    const { pages } = this.store.state;
    const own = { ...pages[page] };
    for (const [name, value] of Object.entries(changes)) {
      const storedAs = fields[name]?.storedAs;
      if (storedAs) this.store.update({ [storedAs]: value });
      else own[name] = value;
    }
    this.store.update({ pages: { ...pages, [page]: own } });
  }

  /** Store options and show them in the controls, without asking again. @param {Options} changes */
  set(changes) {
    this.keep(this.#view.adjust?.(changes) ?? changes);
    const { options } = this;
    for (const show of this.#displays) show(options);
    this.#view.showOptions?.(options, changes);
  }

  /**
   * @param {Options} changes
   * @param {Orders} [orders]
   * @param {boolean} [isUrgent] False while keys come, so that the last answer is waited for.
   */
  change(changes, orders = {}, isUrgent = true) {
    this.set(changes);
    this.ask(this.#view.orders?.(changes, orders) ?? orders, isUrgent);
  }

  // Controls

  /**
   * A tokenizer picker in the element `refName`.
   * @param {string} refName
   * @param {string | ((name: string) => Options)} option Its option, or what a choice changes.
   * @param {import("./picker.js").PickerKind} [kind]
   */
  picker(refName, option, kind = {}) {
    const choose = (/** @type {string} */ name) =>
      this.change(typeof option === "string" ? { [option]: name } : option(name), { retry: true });
    const { root, config, store, signal } = this;
    const picker = new Picker(ref(root, refName), config, store, choose, signal, kind);
    if (typeof option === "string") this.#displays.push((options) => picker.show(options[option]));
    this.#pickers.push(picker);
    return picker;
  }

  /**
   * The editor card in the element `refName`, for a `Text` option.
   * @param {string} refName
   * @param {string} option
   * @param {{onEdit?: () => void, isCounted?: boolean, notices?: Notices}} [kind] See `TextInput`.
   */
  editor(refName, option, kind = {}) {
    const { root, config, store } = this;
    const { onEdit = () => this.change({}, {}, false), isCounted, notices = this.notices } = kind;
    // An editor keeps its text at the top of the store, where its history is too.
    const field = (config.options[option].storedAs ??= `${config.name} ${option}`);
    this.keep({ [option]: this.options[option] });
    const editor = new TextInput(
      ref(root, refName),
      config,
      store,
      notices,
      onEdit,
      field,
      isCounted ?? true,
    );
    this.#editors.set(option, editor);
    return editor;
  }

  // Links and downloads

  /** @param {string[]} entered */
  #takeLink(entered) {
    const query = takeQuery(this.config.options);
    if (!query) return {};
    const lacking =
      "This link came without its text, which was too long. Until you paste that, the figures are for the text that is here.";
    if (query.has("partial")) this.notices.show("problem", "warning", lacking);
    const read = optionsFromLink(this.config.options, query);
    const linked = this.#view.fromLink?.(read, query) ?? read;
    for (const [option, editor] of this.#editors) {
      if (linked[option] !== undefined) editor.replace(linked[option]);
      delete linked[option];
    }
    const stored = /** @type {any} */ (this.options);
    return keepingReplaced(linked, stored, this.#defaults, entered, this.#view.restoredWith);
  }

  /** A link to the page as it is now. @param {number} limit Its most characters. */
  link(limit) {
    const { options, ...notes } = this.#view.toLink?.(this.options) ?? { options: this.options };
    return { ...notes, ...makeLink(this.config.options, options, limit) };
  }

  /** The declared options, as the server is to get them. */
  #sentOptions() {
    const options = { ...this.options, ...this.#view.toServer?.(this.options) };
    return mapFields(this.config.options, (_, name) => options[name]);
  }

  /** @param {string} format One of the page's `exports`. */
  async exported(format) {
    const { base, name } = this.config;
    const options = this.#sentOptions();
    await restoreOwn(base, options);
    return request(`${base}/export`, JSON.stringify({ page: name, format, options }));
  }

  /** @param {string} format */
  async #fileFor(format) {
    const name = this.#view.fileName?.(this.options, format) ?? this.config.name;
    if (this.panel && (format === "png" || format === "svg")) {
      const panel = await (await this.exported("chart")).json();
      const picture = await this.panel.chart.picture(panel.chart, format, panel);
      return { name, content: await (await fetch(picture)).blob() };
    }
    const response = await this.exported(format);
    return { name, content: await (this.#view.finishFile?.(response, format) ?? response.blob()) };
  }

  // Questions and answers

  /**
   * Ask again, and mark what is on screen as out of date.
   * @param {Orders} [orders]
   */
  ask(orders = {}, isUrgent = true) {
    // While keys come, the failure stays in view, and is not announced again at each.
    if (this.#hasTokenizerFailed && !isUrgent) return;
    this.#hasTokenizerFailed = false;
    this.orders = orders;
    this.#runs.inView = "";
    if (this.#refuses(this.#sentOptions())) return;
    this.#connection.ask(isUrgent, this.#view.restMs);
    if (this.panel) this.panel.wait();
    else this.status.wait();
    this.#view.wait?.();
  }

  /** Ask again for what was not ready. What is on screen stays true meanwhile. */
  poll() {
    this.orders = {};
    if (!this.status.isWaiting) this.#connection.ask();
  }

  /** @type {Connection["lookUp"]} */
  lookUp(name, request) {
    return this.#connection.lookUp(name, request);
  }

  /** Whether there is nothing that the server could answer. The page then says why. @param {Options} sent */
  #refuses(sent) {
    const { options: fields, limits } = this.config;
    const isTooLarge = Object.keys(sent).some(
      (name) => fields[name].format === "text" && exceedsBytes(sent[name] ?? "", limits.textBytes),
    );
    const error = `${overLimit(this.#view.textName ?? "The text", limits.textBytes)} Use a smaller one.`;
    const refusal = this.#view.refusal?.(sent) ?? (isTooLarge ? { error, code: "input" } : null);
    if (!refusal) return false;
    this.#connection.forget();
    this.showFailure(refusal);
    return true;
  }

  #question() {
    const sent = this.#sentOptions();
    if (this.#refuses(sent)) return null;
    const { name } = this.config;
    const orders = { ...this.orders, tab: `${name} ${TAB}` };
    return { page: name, options: { ...sent, ...this.#view.question?.() }, orders };
  }

  /** @param {any} message */
  #receive(message) {
    if (message.code === "unreachable" && this.#view.needsNoServer?.()) return;
    for (const info of Object.values(message.tokenizers ?? {})) this.#pickers[0]?.remember(info);
    if (message.assumed) this.notices.show("assumed", "info", message.assumed);
    else this.notices.hide("assumed");
    this.#runs.show({ run: message.progress?.run, runs: message.runs });
    this.#view.receive?.(message);
    if (message.progress) this.#showProgress(message.progress);
    else if (message.error) this.showFailure(message);
    else if (message.offer) this.#showOffer(message.offer);
    else if (message.early) this.#draw({ ...message, ...message.early }, true);
    else this.#draw(message, false);
  }

  /**
   * @param {any} reply
   * @param {boolean} moreToCome
   */
  #draw(reply, moreToCome) {
    this.#hasTokenizerFailed = false;
    this.notices.hide("failure");
    if (!(this.panel && reply.panel)) this.status.settle(moreToCome);
    this.#view.draw(reply, moreToCome);
    if (reply.panel) this.panel?.show(reply.panel, reply.place ?? this.options.view, moreToCome);
  }

  /** @param {SlowWork} work */
  #showProgress(work) {
    const cancel = () => this.ask({ paused: true, cancel: this.#runs.inView });
    this.status.showWork(work, this.#view.canCancel ? cancel : undefined);
  }

  /** @param {Offer} offer */
  #showOffer({ title, text, action, agrees }) {
    const go = button(action, () => this.ask({ go: agrees, retry: true }), "tv-button tv-primary");
    this.cover(title, element("p", {}, text), [go, ...(this.#view.otherActions?.(null) ?? [])]);
  }

  /** @param {Failure} failure */
  showFailure(failure) {
    if (!this.status.hasCover) return this.notices.show("failure", "error", failure.error);
    const isOfTokenizer = (this.#hasTokenizerFailed = failure.code === "tokenizer");
    const chooseAnother = () => (this.#view.failedPicker?.() ?? this.#pickers[0])?.open();
    const again = () => this.ask({ ...this.orders, retry: true });
    const actions = [
      ...(isOfTokenizer ? [button("Choose another", chooseAnother, "tv-button")] : []),
      ...(isOfTokenizer || this.orders.go ? [button("Try again", again, "tv-button")] : []),
      ...(this.#view.otherActions?.(failure) ?? []),
    ];
    const usual = isOfTokenizer ? "This tokenizer is not available" : "No count for now";
    const message = element("p", { role: failure.code === "empty" ? "status" : "alert" });
    message.append(failure.error);
    this.cover(this.#view.failureTitle?.(failure) ?? usual, message, actions, failure);
  }

  /**
   * Show a message in place of the result. No figure stays on the page, not even under it.
   * @param {string} title
   * @param {Node} message
   * @param {Node[]} [actions]
   * @param {Failure} [failure]
   */
  cover(title, message, actions = [], failure) {
    this.panel?.withdraw();
    this.#view.withdraw?.(failure);
    this.status.settle();
    const row = actions.length ? [element("div", { class: "tv-line" }, ...actions)] : [];
    this.status.show(title, message, ...row);
  }
}
