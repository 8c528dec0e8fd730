"""One GRPO step of SmolLM2-135M on the sales simulator, on a CPU. Needs torch and trl.

python examples/training/grpo_step.py

It shows that rollouts, rewards and gradients connect. A model this small learns nothing useful here.
"""

import tempfile
from typing import Any

import torch
from datasets import Dataset
from transformers import AutoModelForCausalLM, AutoTokenizer
from trl import GRPOConfig, GRPOTrainer
from trl.chat_template_utils import qwen2_5_chat_template

from poc.training import TrlEnv

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
GROUP = 4
SHOWN = (
    "What is your main concern?",
    "I can give you 8% off. Shall I renew it?",
    "Yes, you can cancel at any time.",
)
new_env = TrlEnv.factory("insurance-renewal", finish_with="heuristic")


def prompt() -> list[dict[str, Any]]:
    """The model was never taught to call tools, so the openings of other games show it how."""
    messages: list[dict[str, Any]] = []
    for seed, said in enumerate(SHOWN, 100):
        call = {"type": "function", "function": {"name": "move", "arguments": {"text": said}}}
        messages.append({"role": "user", "content": new_env().reset(seed=seed)})
        messages.append({"role": "assistant", "content": "", "tool_calls": [call]})
    return [*messages, {"role": "user", "content": ""}]


def winnable_seed() -> int:
    """One whose return depends on the first line. With equal rewards, a group has no gradient."""

    def reward(seed: int, line: str) -> float | None:
        env = new_env()
        env.reset(seed=seed)
        env.move(line)
        return env.get_reward()

    return next(seed for seed in range(100) if len({reward(seed, line) for line in SHOWN}) == len(SHOWN))


def main() -> None:
    tokenizer = AutoTokenizer.from_pretrained(MODEL)
    # Its own chat template has no tools. This one has, and uses the same turn markers.
    tokenizer.chat_template = qwen2_5_chat_template
    model = AutoModelForCausalLM.from_pretrained(MODEL, dtype=torch.float32)
    before = [weights.detach().clone() for weights in model.parameters()]
    with tempfile.TemporaryDirectory() as folder:
        trainer = GRPOTrainer(
            model=model,
            processing_class=tokenizer,
            train_dataset=Dataset.from_list([{"prompt": prompt(), "seed": winnable_seed()}]),
            environment_factory=new_env,
            args=GRPOConfig(
                output_dir=folder,
                max_steps=1,
                num_generations=GROUP,
                per_device_train_batch_size=1,
                gradient_accumulation_steps=GROUP,
                max_completion_length=128,
                max_tool_calling_iterations=1,
                temperature=0.7,
                use_cpu=True,
                bf16=False,
                logging_steps=1,
                save_strategy="no",
                report_to="none",
            ),
        )
        trainer.train()
    for env in trainer.environments:
        moves = [turn.said["agent"] for turn in env.episode.record().turns if "agent" in turn.said]
        print(f"reward {env.get_reward():.3f} after {moves}")
    changed = sum(not torch.equal(old, new) for old, new in zip(before, model.parameters(), strict=True))
    print(f"gradient norm {trainer.state.log_history[0]['grad_norm']:.3g}")
    print(f"{changed} of {len(before)} weight tensors changed")


if __name__ == "__main__":
    main()
